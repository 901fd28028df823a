"""Files in and out. Every form of data goes through `read`."""
