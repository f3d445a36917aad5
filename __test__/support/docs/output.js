/** Compares the output that a page shows with the real one. */

/** A line of its own that stands for any number of lines. */
const ELLIPSIS = /^(?:\.\.\.|…)$/

/** What differs from run to run, or with each of Debian's updates of PostgreSQL's manual. */
const VARYING = [
  /(?<=web-content-)[0-9a-f]{8}/g,
  /(?<=^More: .*offset\W+)\d+/g,
  /\d{4} of \d{4}(?= known pages)/g,
  /\d{4} pages, [\d.]+ MiB/g,
  /(?<=last crawled ).*/g,
  /(?<=^Lines that match --find: \d+ of )\d{4}/g,
  /(?<= in )[\d.]+ m?s\b/g,
]

const masked = (line) => VARYING.reduce((text, pattern) => text.replace(pattern, '*'), line)

/** Lines that depend on the machine's speed: the progress of a crawl, and a browser's slow page. */
const BY_THE_CLOCK = /^(?:Reading pages: |The page never settled: )/

export const linesOf = (text) =>
  text.trim() === ''
    ? []
    : text
        .trimEnd()
        .split('\n')
        .map((line) => line.trimEnd())
        .filter((line) => !BY_THE_CLOCK.test(line))

export function matches(shown, actual) {
  const escaped = (line) => masked(line).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  const pattern = shown.map((line) => (ELLIPSIS.test(line) ? '(?:.*\n)*?' : `${escaped(line)}\n`))
  return new RegExp(`^${pattern.join('')}$`).test(
    actual.map((line) => `${masked(line)}\n`).join(''),
  )
}

/**
 * The real output, cut as the shown one was. The first and the last part keep their number of lines.
 * A part between two ellipses is found by its first line, and is dropped if that line is gone.
 */
export function updated(shown, actual) {
  const parts = [[]]
  for (const line of shown) {
    if (ELLIPSIS.test(line)) parts.push([])
    else parts.at(-1).push(line)
  }
  let next = parts[0].length
  const end = actual.length - parts.at(-1).length
  if (parts.length === 1 || next >= end) return actual
  const lines = actual.slice(0, next)
  for (const part of parts.slice(1, -1)) {
    const start = actual.indexOf(part[0], next)
    if (start < 0 || start + part.length > end) continue
    next = start + part.length
    lines.push('...', ...actual.slice(start, next))
  }
  return [...lines, '...', ...actual.slice(end)]
}
