"""Drawings of what a deletion reaches: Mermaid, and one self-contained HTML page."""
