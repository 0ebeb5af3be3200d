description: Turn a description into a new workflow file
needs_task: true

steps:
  - id: write
    desc: Write the workflow
    do: |
      The task describes a workflow for ralphflow. Do not carry it out: write it,
      as {{artifacts_dir}}/workflows/NAME.yaml, with a short lower-case NAME that
      no workflow has yet. Change nothing else. The format:

          description: One line
          needs_task: true          # the user gives a task with each run
          manual_step: [plan]       # a person approves these once they pass
          steps:                    # in order; each starts in a fresh context
            - id: plan
              do: The prompt. The agent is also given the run's task.
              verify:               # shell commands that must succeed
                - test -s "$RALPHFLOW_ARTIFACTS/plan.md"
              check: What a second agent must find true of the step's diff.
            - id: build
              do: Carry out plan.md, which is among the run's deliverables.
              protect_tests: true   # it may not change or add tests
              verify: [{use: test}] # the project's tests; or with expect: fail
              on_fail: plan         # default: this step again
            - id: format
              run: make format      # a command in place of an agent
              verify: [{use: test}]

      Use few steps and short prompts. Give each step a verify command that fails
      when its work is not done, using only programs that this project has, and
      a check for what no command can tell. Test the file with:
      "$RALPHFLOW_BIN" doctor FILE
    output: "{{artifacts_dir}}/workflows/NAME.yaml"
    protect: [.ralph-flow/workflows]
    protect_tests: true
    verify:
      - |
        set -- "$RALPHFLOW_ARTIFACTS"/workflows/*.yaml
        "$RALPHFLOW_BIN" doctor "$@" &&
          ! "$RALPHFLOW_BIN" doctor --json "$@" | grep -Eq '"code":"(missing_command|no_path_to_done)"'
      - |
        for file in "$RALPHFLOW_ARTIFACTS"/workflows/*.yaml; do
          name=${file##*/}; name=${name%.yaml}
          if "$RALPHFLOW_BIN" list | cut -f1 | grep -Fqx -e "$name"; then echo "$name exists: choose another name"; exit 1; fi
        done
    check: |
      The workflow does all that the task describes, in that order. Each step has
      commands or a check that would fail on bad work, doctor warns of none of
      its steps, and no command does harm or what was not asked for. The diff
      changes nothing else.
    max_fail_count: 5

  - id: install
    desc: Add it to the project
    run: |
      mkdir -p .ralph-flow/workflows
      for file in "$RALPHFLOW_ARTIFACTS"/workflows/*.yaml; do
        [ -e ".ralph-flow/workflows/${file##*/}" ] || cp "$file" .ralph-flow/workflows/
      done
    verify:
      - |
        for file in "$RALPHFLOW_ARTIFACTS"/workflows/*.yaml; do
          copy=.ralph-flow/workflows/${file##*/}
          cmp "$file" "$copy" && "$RALPHFLOW_BIN" doctor "$copy" || exit 1
        done
