/** Asks the person whether a tool may act in their name. */

/** With no browser attached, DSH would wait for an answer for ever. */
const ANSWER_MS = 10 * 60_000

/**
 * @param {Dsh.Context} ctx
 * @param {import('../native/binding.js').ApprovalRequest} request
 * @param {Dsh.Execution} execution
 * @returns {Promise<boolean>} It is false too if nobody can be asked.
 */
export async function isApproved(ctx, request, { name, agent, signal: cancelled }) {
  const { reasonEn, reasonZh, allowLabel, refuseLabel } = request
  const signal = AbortSignal.any([cancelled, AbortSignal.timeout(ANSWER_MS)].filter(Boolean))
  const approval = ctx.get('approval')
  try {
    // Under full access DSH rejects every approval unasked, but it still shows a question.
    if (approval?.effectivePolicy?.(agent?.session) === 'never') {
      const options = [{ label: allowLabel }, { label: refuseLabel }]
      const questions = [{ id: 'approval', question: `${reasonEn}\n\n${reasonZh}`, options }]
      const reply = await ctx.get('userQuestions')?.ask({ questions, agent, signal })
      return reply?.answers[0]?.selected[0] === allowLabel
    }
    const displayReason = { en: reasonEn, zh: reasonZh }
    const asked = { toolName: name, reason: reasonEn, displayReason, agent, signal }
    return (await approval?.request(asked)) === 'allowed-once'
  } catch {
    // The person may dismiss the dialog, and a subagent has none.
    return false
  }
}
