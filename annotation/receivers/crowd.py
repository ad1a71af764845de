from accounts.domain import users
from annotation.domain import guests, rules, votes

votes.stored.connect(rules.after_vote)
users.erasing.connect(guests.forget)
