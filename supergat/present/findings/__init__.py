"""What a run shows, in sentences computed from it, with the tables that their charts share."""
