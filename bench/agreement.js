/** `npm run soak:agreement`: many more seeds than CI runs. `SEEDS=21-40` chooses them. */
import { test } from 'node:test'
import { loadSupport } from './lib/support.js'

const { startWorld, wander } = await loadSupport('agreement')

const [first, last = first] = (process.env.SEEDS ?? '101-120').split('-').map(Number)

test("Jiuwen's model has what the transcript shows", async (t) => {
  const world = await startWorld(t)
  for (let seed = first; seed <= last; seed++)
    await t.test(`seed ${seed}`, async (t) =>
      t.diagnostic(await wander(world, seed, { steps: 10, restarts: 2 })),
    )
})
