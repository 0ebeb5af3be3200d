description: Port every file off io/ioutil, several at once
steps:
  - id: survey
    run: |
      files=$(grep -rl --include='*.go' '"io/ioutil"' . | sed 's/.*/"&"/' | tr '\n' ,)
      echo "{\"files\": [${files%,}]}" >"$RALPHFLOW_OUTPUT"
    outputs: {files: list}
    require: [{use: test}]
    verify: test -s "$RALPHFLOW_OUTPUT"
    on_pass:
      - {when: len(steps.survey.files) == 0, to: done}
      - {to: port}
  - id: port
    for_each: steps.survey.files
    max_parallel: 4
    do: Replace io/ioutil in {{item}} with the os and io packages. Change no other file.
    protect_tests: true
    verify:
      - '! grep ioutil "$RALPHFLOW_ITEM"'
      - {use: test}
    check: The file behaves as it did, file modes included.
