/** The tests' servers and drivers, for a script that is no test. */

/**
 * @param {...string} names Files of `__test__/support`, which have no types.
 * @returns {Promise<Record<string, any>>} All that they export.
 */
export async function loadSupport(...names) {
  return Object.assign(
    {},
    ...(await Promise.all(names.map((name) => import(`../../__test__/support/${name}.js`)))),
  )
}

/**
 * Gives `work` a stand-in for a test's context, and then cleans up as a test would.
 * @template T
 * @param {(t: { after: (cleanUp: () => unknown) => void }) => Promise<T>} work
 */
export async function scoped(work) {
  /** @type {(() => unknown)[]} */
  const cleanUps = []
  try {
    return await work({ after: (cleanUp) => void cleanUps.unshift(cleanUp) })
  } finally {
    for (const cleanUp of cleanUps) await cleanUp()
  }
}

export const median = (/** @type {number[]} */ values) =>
  values.toSorted((a, b) => a - b)[values.length >> 1]
