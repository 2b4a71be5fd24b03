"""What every answer has, whether it is exact or estimated."""
