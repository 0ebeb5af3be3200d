description: Pasted
steps: [{id: a, do: Work}]
