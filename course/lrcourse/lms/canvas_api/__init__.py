"""Exchange the class, its work and its grades with Canvas through its API."""
