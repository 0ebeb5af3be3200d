steps:
  - {id: both, do: Work, workflow: child}
  - {id: path, workflow: flows/child.yaml}
  - {id: stray, do: Work, inputs: {a: b}}
  - {id: extras, workflow: child, model: cheap, dir: api, timeout: 5m}
  - {id: list, workflow: child, inputs: [a]}
  - {id: inputs, workflow: child, inputs: {"": a, files: [b]}}
