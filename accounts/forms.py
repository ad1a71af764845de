from django import forms


class SignUpForm(forms.Form):
    username = forms.CharField(
        max_length=150,
        help_text="Your team sees this name.",
        widget=forms.TextInput({"autocomplete": "username", "autofocus": True, "autocapitalize": "none"}),
    )
    password = forms.CharField(
        strip=False,
        max_length=1000,
        help_text="At least 8 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class KeyForm(forms.Form):
    name = forms.CharField(label="What is the key for?", max_length=100)
