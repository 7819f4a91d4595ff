"""What the scanners of languages with braces share."""
