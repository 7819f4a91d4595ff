"""What sites mean: their conditions, versions, changes and coverage."""
