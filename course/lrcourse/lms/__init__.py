"""Exchange class lists, submissions and grades with a learning management system (LMS).

All that is special to one system is in `systems/`. The modules here are common to all.
"""
