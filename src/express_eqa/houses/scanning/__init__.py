"""Giving a house the defects of a real scan."""
