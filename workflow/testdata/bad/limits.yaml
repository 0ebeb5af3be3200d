stall_after: off
budget:
  time: 0s
  tokens: 5M
  cost: $20
steps: [{id: a, do: Work}]
