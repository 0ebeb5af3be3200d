# The routes of ../example.yaml. Check them, with no model: ralphflow test
cases:
  - name: nothing is built until the plan is approved
    path: [plan]
    end: gate

  - name: a build that fails its tests is tried again
    gates: {plan: approve}
    verdicts: {build: [verify_fails, pass]}
    path: [plan, build, build]
