from annotation.domain import adaptive, agreement, votes
from labelwright.jobs.sweep import swept

swept.connect(agreement.refresh_stale)
votes.stored.connect(adaptive.after_vote)
