# Model-labelled. Each lesson has later tasks that it bears on: one in like words, and one in other words.
lessons:
  - subject: Add a discount column to the invoices table
    failure: "`make check`: exit 1\nmigration 0042_discount has no down script; every migration must be reversible"
    fix: Added 0042_discount.down.sql, which drops the column.
    files: [db/migrations/0042_discount.down.sql]
    alike: Add a nickname column to the users table, with a migration
    reworded: Change the database schema so that customers can have a phone number
  - subject: Add a slug function for post titles
    failure: "`go test ./...`: exit 1\n--- FAIL: TestSlug (0.00s)\n    slug_test.go:14: Slug(\"Crème brûlée\") = \"cr-me-br-l-e\", want \"creme-brulee\""
    fix: Normalised to NFD and dropped combining marks before replacing other characters, so accents survive.
    files: [blog/slug.go]
    alike: Generate slugs for category titles too
    reworded: Make URL-friendly names from French headlines with diacritics
  - subject: Rate limit the login endpoint
    failure: The limiter keys on RemoteAddr, which is the proxy's address in production, so all users share one bucket.
    fix: Took the client IP from the trusted X-Forwarded-For hop.
    files: [server/limit.go]
    alike: Rate limit password resets by client IP
    reworded: Throttle abusive callers that send too many requests
  - subject: Send a weekly digest email on Mondays
    failure: "`pytest`: exit 1\nFAILED tests/test_digest.py::test_dst - TypeError: can't compare offset-naive and offset-aware datetimes"
    fix: Used timezone-aware datetimes in UTC throughout the scheduler.
    files: [app/scheduler.py]
    alike: Schedule a monthly reminder email in the user's timezone
    reworded: Fire a notification every morning at nine local time, across daylight saving
  - subject: Add a confirmation dialog to the delete button
    failure: "`npm test`: exit 1\naxe: focus is not trapped in the modal, and the dialog has no accessible name"
    fix: Used the shared Modal component, which traps focus, and gave it aria-labelledby.
    files: [web/src/DeleteButton.tsx]
    alike: Show a modal dialog when the session expires
    reworded: Make the popup usable with a screen reader and keyboard
  - subject: Export orders as CSV
    failure: Fields that hold commas or quotes are joined by hand and break the row. A cell starting with = is run as a formula.
    fix: Switched to encoding/csv and prefixed formula characters with an apostrophe.
    files: [export/orders.go]
    alike: Export the customer list as CSV
    reworded: Let people download their data as a spreadsheet for Excel
  - subject: Cache product lookups in memory
    failure: "`go test -race ./...`: exit 1\nWARNING: DATA RACE\nfatal error: concurrent map writes"
    fix: Guarded the cache's map with a RWMutex.
    files: [catalog/cache.go]
    alike: Cache exchange rate lookups
    reworded: Make the shared registry thread-safe for parallel goroutines
  - subject: Add a GET /v1/refunds endpoint
    failure: "`make lint`: exit 2\nopenapi.yaml is out of date: run make generate"
    fix: Described the route in openapi.yaml and regenerated the client.
    files: [api/openapi.yaml, client/gen.go]
    alike: Add a GET /v1/payouts endpoint
    reworded: Expose chargebacks through the REST interface and its Swagger specification
  - subject: Accept avatar uploads
    failure: The handler trusts the name that is sent, so ../ escapes the upload directory, and there is no size limit.
    fix: Stored uploads under random names and wrapped the body in MaxBytesReader.
    files: [server/upload.go]
    alike: Accept attachment uploads on tickets
    reworded: Let users submit a profile picture and save it to disk
  - subject: Shrink the Docker image
    failure: "`make smoke`: exit 1\nx509: certificate signed by unknown authority"
    fix: Copied the CA certificates into the scratch image.
    files: [Dockerfile]
    alike: Build a Docker image for the worker
    reworded: Package the service as a minimal container that can do TLS
  - subject: Retry failed payment requests
    failure: A retry after a timeout charges the card twice, because each try has a fresh idempotency key.
    fix: Derived the idempotency key from the order id.
    files: [billing/charge.go]
    alike: Retry payment captures after a timeout
    reworded: Prevent customers from being billed double at checkout
  - subject: 给订单列表增加分页
    failure: 按创建时间排序时，翻页会出现重复的订单。
    fix: 分页改用游标，并以订单编号作为第二排序键。
    files: [orders/page.go]
    alike: 给商品列表增加分页和排序
    reworded: 翻页时记录重复
unrelated:
  - Add a dark theme to the settings page
  - Fix the typo in the README
  - Write a function that returns the nth Fibonacci number
  - Upgrade the logging library to version 3
  - Add a --verbose flag to the command line
  - Implement a binary search tree with deletion
  - Translate the onboarding screens into German
  - Remove the dead code in the parser
  - Add unit tests for the matrix multiplication
  - Play a sound when the game is over
  - Fix the failing test
  - Add Prometheus metrics for queue depth
  - Support YAML as well as JSON in the config loader
  - Rename the Widget struct to Gadget everywhere
  - Draw a histogram of temperatures
  - Add a license header to each source file
  - Compute the shortest path between two stations
  - Add a function that counts the words in a post
  - 修复登录页面的字体大小
  - "`go test ./...`: exit 1\n--- FAIL: TestSum (0.00s)\n    sum_test.go:9: Sum(1, 2) = 4, want 3"
