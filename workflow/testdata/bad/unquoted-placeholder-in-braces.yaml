steps:
  - {id: a, desc: "{{fine}}", do: Port {{item}} now}
