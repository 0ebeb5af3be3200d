description: Nothing to do
steps: []
