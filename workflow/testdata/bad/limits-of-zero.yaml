budget: {time: 8, tokens: 0, cost: 0}
steps: [{id: a, do: Work}]
