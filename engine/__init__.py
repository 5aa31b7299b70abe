"""Query to hits: parser, planner, ranking and back ends."""
