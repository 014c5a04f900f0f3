"""Each result as one `Document`, and that as text, HTML, JSON or CSV."""
