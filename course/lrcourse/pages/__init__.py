"""What people read: feedback, the class report, the export and the summary."""
