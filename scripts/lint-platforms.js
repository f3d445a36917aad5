/** The step `platforms` of `npm test`. It takes only the processor time that others leave. */
import { constants, setPriority } from 'node:os'
import { lintOtherPlatforms } from './lib/platforms.js'

setPriority(constants.priority.PRIORITY_LOW)
lintOtherPlatforms()
