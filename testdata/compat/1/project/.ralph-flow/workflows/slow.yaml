steps: [{id: a, do: Take your time., model: cheap, check: It is done.}]
