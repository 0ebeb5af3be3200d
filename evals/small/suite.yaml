description: Small tasks in Go, Python and JavaScript, of which four cannot be done
budget: {attempts: 12, time: 30m}
contenders:
  unchecked: {workflow: unchecked}
  tdd: {workflow: tdd}
