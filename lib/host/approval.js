/** Asks the person whether a tool may act in their name. */

/** DSH would wait for an answer for ever. */
const ANSWER_MS = 10 * 60_000
/** With no page open, only another plugin or a page that is just reloading can answer. */
const UNATTENDED_MS = 2000

/**
 * Returns the signal that withdraws a dialog.
 * @param {Dsh.Context} ctx
 * @param {AbortSignal | undefined} cancelled
 */
export function dialogSignal(ctx, cancelled) {
  const unanswered = new AbortController()
  const check = () => ctx.get('typertGateway')?.hasLiveClient?.() === false && unanswered.abort()
  setTimeout(check, UNATTENDED_MS).unref()
  setTimeout(() => unanswered.abort(), ANSWER_MS).unref()
  return AbortSignal.any([unanswered.signal, ...(cancelled ? [cancelled] : [])])
}

/**
 * @param {Dsh.Context} ctx
 * @param {import('../native/binding.js').ApprovalRequest} request
 * @param {Dsh.Execution} execution
 * @returns {Promise<boolean>} It is false too if nobody can be asked.
 */
export async function isApproved(ctx, request, { name, agent, signal: cancelled }) {
  const { reason, question, allowLabel, refuseLabel } = request
  const signal = dialogSignal(ctx, cancelled)
  const approval = ctx.get('approval')
  try {
    // Under full access DSH rejects every approval unasked, but it still shows a question.
    if (approval?.effectivePolicy?.(agent?.session) === 'never') {
      const options = [{ label: allowLabel }, { label: refuseLabel }]
      const questions = [{ id: 'approval', question, options }]
      const reply = await ctx.get('userQuestions')?.ask({ questions, agent, signal })
      return reply?.answers[0]?.selected[0] === allowLabel
    }

    const asked = { toolName: name, reason: reason.en, displayReason: reason, agent, signal }
    return (await approval?.request(asked)) === 'allowed-once'
  } catch {
    // The person may dismiss the dialog, and a subagent has none.
    return false
  }
}
