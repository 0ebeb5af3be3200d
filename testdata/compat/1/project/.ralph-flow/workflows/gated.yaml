manual_step: [a]
steps: [{id: a, run: touch gate.txt, verify: [{use: test}]}, {id: b, do: Go on., check: It is done.}]
