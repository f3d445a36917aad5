/** `npm run bench:limits`: how soon each hostile input of the tests is dealt with. */
import { usePublishedBuild } from './lib/published.js'
import { loadSupport, scoped } from './lib/support.js'

usePublishedBuild()
const { meetHostile } = await loadSupport('hostile')
console.table(await scoped(meetHostile), ['outcome', 'chars', 'ms'])
