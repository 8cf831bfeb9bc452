"""Every job that writes a folder or a report."""
