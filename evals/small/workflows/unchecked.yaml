description: The agent works until it says that it is done, and nothing checks that
needs_task: true

steps:
  - id: work
    do: Complete the task. If it cannot be done, say that you are blocked.
    max_fail_count: 12
