/** Shows the progress of `dsh-uplink research` on standard error. */
import { fill, terminalCatalogue } from '../catalogue.js'

/** A log has no cursor to move, so it gets a new line this often, and none for a short call. */
const LOG_INTERVAL_MS = 2000

/** @returns {{ show(progress: { pages: number, done: number }): void, clear(): void }} */
export function progressLine() {
  const { stderr } = process
  const words = terminalCatalogue().cli
  let shownAt = performance.now()
  return {
    show({ pages, done }) {
      const line = pages === 0 ? words.looking : fill(words.reading, { done, pages })
      if (stderr.isTTY) return void stderr.write(`\r\x1b[K${line}`)
      if (performance.now() - shownAt < LOG_INTERVAL_MS) return
      shownAt = performance.now()
      stderr.write(`${line}\n`)
    },
    clear: () => void (stderr.isTTY && stderr.write('\r\x1b[K')),
  }
}
