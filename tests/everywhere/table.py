"""Who may use each route. A name alone covers all its methods, and NAME:METHOD makes an exception."""

ROLES = ["annotator", "lead", "admin", "site admin"]

AUDIENCES = {
    "anyone": {"anonymous", "predict-only key", "outsider", "guest", *ROLES},
    "anyone but guests": {"anonymous", "predict-only key", "outsider", *ROLES},
    "signed in": {"outsider", "guest", *ROLES},
    "account holders": {"outsider", *ROLES},
    "labellers": {"guest", *ROLES},
    "members": set(ROLES),
    "applications": {"predict-only key", *ROLES[1:]},
    "leads": set(ROLES[1:]),
    "admins": set(ROLES[2:]),
    "site admins": {"site admin"},
}

_ROUTES = {
    # Those with a token in the address are open to whoever has the link.
    "anyone": """
        healthz api-schema account_login account_logout invitation public-report try guest-link guest-resume
    """,
    "anyone but guests": "account_signup account_inactive mfa_authenticate",
    "signed in": "reference",
    "account holders": """
        projects account account-revoke-key api-projects api-keys api-key
        account_change_password account_set_password account_reauthenticate
        mfa_index mfa_reauthenticate mfa_activate_totp mfa_deactivate_totp
        mfa_view_recovery_codes mfa_generate_recovery_codes mfa_download_recovery_codes
    """,
    "labellers": """
        label qualification api-queue api-votes api-screen api-convention-seen api-qualification
        correct api-proposals api-convention:GET guest-convention guest-exit
    """,
    "members": """
        project my-votes convention convention-history convention-version
        api-project:GET api-my-votes api-versions api-version api-changes
    """,
    "applications": """
        api-predict api-feedback api-prediction-files:POST api-prediction-file api-prediction-result
    """,
    "leads": """
        settings job team team-member team-withdraw api-project api-job api-members api-member api-invitations
        convention-edit convention-labels convention-label convention-rounds
        api-convention api-labels api-label-activate api-label-retire api-label-merge api-rounds
        imports import import-discard import-undo import-refused
        api-imports api-import api-import-start api-import-undo api-import-refused
        items items-count items-act items-job item export export-file export-sheet export-sheet-return
        api-items api-items-count api-items-actions api-item api-export api-export-sheet
        agreement agreement-labels agreement-pairs agreement-pair agreement-pair-table agreement-table
        agreement-refresh annotators annotator annotator-change exclude annotator-exclusion
        review review-rule review-log review-undo gold gold-item
        api-progress api-agreement api-annotators api-exclusion api-review api-rulings api-ruling
        api-gold api-gold-item api-qualification-rules
        crowd crowd-new-link crowd-link crowd-revoke crowd-link-payments crowd-payments crowd-resume crowd-batches
        crowd-batch-tasks crowd-batch-page crowd-close-batch
        moderation moderation-decide moderation-limits moderation-own-limits audit
        api-rules api-moderation api-standing api-own-limits api-audit api-guest-links api-guest-link api-guests
        api-guest-resume api-batches api-batch-review api-batch api-batch-tasks api-batch-page
        runs run run-compare run-confidence run-errors run-curve run-models run-share run-label run-items
        run-explain run-report api-training:GET api-runs:GET api-run:GET api-run-curve:GET api-run-candidates:GET
        api-training-check:GET api-run-against api-run-items api-run-report api-run-explain
        deployment deployment-gate deployment-model predict predict-file feedback feedback-drop feedback-sender
        assist api-assist deployment-access:GET deployment-thresholds:GET api-deployment:GET api-thresholds:GET
        api-inbox api-feedback-drop api-feedback-sender api-monitoring api-gate api-model
        api-prediction-files
    """,
    "admins": """
        delete-project api-project:DELETE
        run-new run-start run-mask run-mask-leak run-cancel run-reproduce run-curve-start run-models-start
        run-models-train run-publish run-delete
        api-training api-training-check api-runs api-run api-run-cancel api-run-reproduce api-run-curve
        api-run-candidates api-run-link
        deployment-stop deployment-thresholds deployment-threshold-clear deployment-access deployment-key-revoke
        deployment-public deployment-deploy deployment-roll-back
        api-deployment api-rollback api-thresholds api-application-keys api-application-key
    """,
    "site admins": "new-project api-projects:POST site-status site-cancel-job site-people site-person",
}
TABLE = {name: audience for audience, names in _ROUTES.items() for name in names.split()}


def allowed(route, method):
    return AUDIENCES[TABLE.get(f"{route.name}:{method}") or TABLE[route.name]]
