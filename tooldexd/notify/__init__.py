"""Delivers one alert over one channel."""
