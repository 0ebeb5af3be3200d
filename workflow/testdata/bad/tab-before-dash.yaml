steps:
	- id: a
