"""Reports for other programs: CSV, JUnit, Markdown and traces."""
