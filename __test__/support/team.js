/** The scripted model's part in a Jiuwen team. */

/** The steps by which a leader gives work to one member. */
export const DELEGATING = [
  {
    tools: [
      [
        'build_team',
        { display_name: 'T', team_desc: 'test', leader_display_name: 'Lead', leader_desc: 'leads' },
      ],
    ],
  },
  {
    tools: [
      [
        'spawn_teammate',
        { member_name: 'worker', display_name: 'Worker', desc: 'works', prompt: 'work' },
      ],
    ],
  },
  { tools: [['send_message', { to: 'worker', content: 'Report', summary: 'go' }]] },
]

export const isLeader = ({ body }) =>
  body.tools.some((tool) => tool.function.name === 'spawn_teammate')
