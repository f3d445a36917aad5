/**
 * Finds which messages belong to the running turn, to a stopped turn or to a failed turn. DSH's
 * request does not say, so a stopped message would look like a part of the next turn.
 *
 * DSH folds each session's stored log through this projection, so the result is the same after a
 * restart and in a branch.
 */

/**
 * @typedef {Record<'turnMessages' | 'stoppedMessages' | 'failedMessages', string[]>} TurnMessages
 */

const KEY = 'uplinkTurnMessages'

/** @returns {TurnMessages} */
const init = () => ({ turnMessages: [], stoppedMessages: [], failedMessages: [] })

/**
 * @param {TurnMessages} state
 * @param {{ type: string, data: any }} event
 * @returns {TurnMessages}
 */
function apply(state, { type, data }) {
  const isCutReply = type === 'assistant/message' && data.interrupted
  const id = isCutReply ? data.message?.id : type === 'user/message' && data.id
  if (typeof id === 'string') return { ...state, turnMessages: [...state.turnMessages, id] }
  if (type !== 'turn/end') return state
  const list = listFor(data.reason)
  return {
    ...state,
    turnMessages: [],
    ...(list && { [list]: [...state[list], ...state.turnMessages] }),
  }
}

/**
 * DSH also aborts a turn when it shuts down, and closes one as interrupted after a crash.
 * @param {{ kind?: string, reason?: { kind?: string } }} [end]
 */
function listFor({ kind, reason } = {}) {
  if (kind === 'aborted') return reason?.kind === 'disposed' ? 'failedMessages' : 'stoppedMessages'
  return kind === 'error' || kind === 'interrupted' ? 'failedMessages' : undefined
}

/**
 * @param {Dsh.Context} ctx
 * @param {object} session
 * @returns {TurnMessages}
 */
export const turnMessagesOf = (ctx, session) =>
  ctx.get('sessionProjections')?.stateOf(session, KEY) ?? init()

/** @param {Dsh.Context} ctx */
export function watchTurns(ctx) {
  // DSH checks a cached state with `parse`, and only this code has written it.
  const stateSchema = { parse: (/** @type {TurnMessages} */ state) => state }
  ctx.inject(['sessionProjections'], (scope) => {
    scope
      .get('sessionProjections')
      .register({ key: KEY, stateVersion: 1, stateSchema, init, apply })
  })
}
