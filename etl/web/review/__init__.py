"""One seat's decisions beside those of a judge: as a table, and on the viewer's page."""
