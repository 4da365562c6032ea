#!/bin/sh
# Vitest and Playwright side by side, so that each uses the time in which the other waits.
# Few workers, since each has to load and optimise the same code again.
report=$(mktemp)
trap 'rm -f "$report"' EXIT

playwright test --project browser --workers 2 >"$report" 2>&1 &
browser=$!
vitest run --maxWorkers 3
failed=$?

echo "Waiting for the browser tests…"
wait "$browser" || failed=1
cat "$report"
exit "$failed"
