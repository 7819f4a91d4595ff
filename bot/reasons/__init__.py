"""A skip's English: its trackers, deadlines and versions, and whether it is debt."""
