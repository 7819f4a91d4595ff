"""What a condition written in Python means, for every scanner that meets one."""
