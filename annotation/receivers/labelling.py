from annotation.domain import rounds, votes

votes.stored.connect(rounds.end_if_outdated)
