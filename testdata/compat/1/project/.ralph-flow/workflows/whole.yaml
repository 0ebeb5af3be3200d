steps:
  - {id: greet, do: Write the greeting., verify: [{use: test}], check: It is spelt right., agent: implementer}
  - {id: each, for_each: [a, b], max_parallel: 2, run: touch $RALPHFLOW_ITEM.txt, verify: test -e $RALPHFLOW_ITEM.txt}
