"""Exchange class lists, submissions and grades with a learning management system (LMS)."""
