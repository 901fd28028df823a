"""Telling sources apart: classification, distances and a test."""
