"""Answers questions from the store. The API and the dashboard show the same reports."""
