from django.urls import path

from annotation.api import quality as quality_api
from annotation.api import review as review_api
from annotation.views import agreement, annotators, gold, review

pages = [
    path("agreement/", agreement.summary, name="agreement"),
    path("agreement/labels/", agreement.by_label, name="agreement-labels"),
    path("agreement/pairs/", agreement.by_pair, name="agreement-pairs"),
    path("agreement/pairs/<int:first>/<int:second>/", agreement.pair_items, name="agreement-pair"),
    path("agreement/pairs.csv", agreement.pair_table, name="agreement-pair-table"),
    path("agreement/reliability.csv", agreement.reliability_table, name="agreement-table"),
    path("agreement/refresh/", agreement.refresh, name="agreement-refresh"),
    path("annotators/", annotators.annotator_list, name="annotators"),
    path("annotators/<int:member_id>/", annotators.annotator, name="annotator"),
    path("annotators/<int:member_id>/change/", annotators.change_annotator, name="annotator-change"),
    path("annotators/exclude/", annotators.preview_exclusion, name="exclude"),
    path("annotators/exclude/<int:job_id>/", annotators.exclusion, name="annotator-exclusion"),
    path("review/", review.queue, name="review"),
    path("review/rule/", review.rule, name="review-rule"),
    path("review/rulings/", review.log, name="review-log"),
    path("review/rulings/<int:ruling_id>/undo/", review.undo, name="review-undo"),
    path("gold/", gold.gold_page, name="gold"),
    path("gold/<int:item_id>/", gold.change_gold, name="gold-item"),
    path("qualification/", gold.qualify, name="qualification"),
]
api = [
    path("progress/", quality_api.ProgressAPI.as_view(), name="api-progress"),
    path("agreement/", quality_api.AgreementAPI.as_view(), name="api-agreement"),
    path("annotators/", quality_api.AnnotatorsAPI.as_view(), name="api-annotators"),
    path("annotators/<int:member_id>/exclusion/", quality_api.ExclusionAPI.as_view(), name="api-exclusion"),
    path("review/", review_api.ReviewAPI.as_view(), name="api-review"),
    path("rulings/", review_api.RulingsAPI.as_view(), name="api-rulings"),
    path("rulings/<int:ruling_id>/", review_api.RulingAPI.as_view(), name="api-ruling"),
    path("gold/", review_api.GoldAPI.as_view(), name="api-gold"),
    path("gold/<int:item_id>/", review_api.GoldItemAPI.as_view(), name="api-gold-item"),
    path("qualification/", review_api.QualificationAPI.as_view(), name="api-qualification"),
    path("qualification/rules/", review_api.ExamSettingsAPI.as_view(), name="api-qualification-rules"),
]
