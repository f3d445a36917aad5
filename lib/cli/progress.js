/** Shows the progress of `dsh-uplink research` on standard error. */

/** A log has no cursor to move, so it gets a new line this often, and none for a short call. */
const LOG_INTERVAL_MS = 2000

/** @returns {{ show(progress: { pages: number, done: number }): void, clear(): void }} */
export function progressLine() {
  const { stderr } = process
  let shownAt = performance.now()
  return {
    show({ pages, done }) {
      const line = pages === 0 ? 'Looking for pages…' : `Reading pages: ${done} of ${pages}`
      if (stderr.isTTY) return void stderr.write(`\r\x1b[K${line}`)
      if (performance.now() - shownAt < LOG_INTERVAL_MS) return
      shownAt = performance.now()
      stderr.write(`${line}\n`)
    },
    clear: () => void (stderr.isTTY && stderr.write('\r\x1b[K')),
  }
}
