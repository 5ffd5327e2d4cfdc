# Each pattern also masks what it matches in the findings of every rule. So a match is the whole secret and nothing
# else, and context goes in a lookbehind. The patterns are double-quoted to let them span lines, which doubles each
# backslash. An escape such as \x41 in an example keeps scanners from taking this file for a leak.
disciplines:
  - id: private-key
    why: A private key in a repository is in every clone and stays in its history.
    # A PEM header followed by: the body; the end of the line; the end of a string that the next line continues; or,
    # in whatever code, a line of the body on this line or the next, not counting empty ones and PGP's comments.
    # Then the formats of age and PuTTY. `[^\S\n]` is white space within a line.
    forbid: "(?m:\
      -----BEGIN (?:[A-Z0-9]{2,12} ){0,2}PRIVATE KEY(?: BLOCK)?-----(?:\
        (?:[^\\S\\n]|\\\\{1,4}[nr]|[\"'+,]){0,24}\
          (?![A-Za-z0-9+/]{0,32}(?:EXAMPLE|[xX0]{8}))\
          (?:Proc-Type: ?4|(?=MI|[A-Za-z+/]{0,39}[0-9]|[A-Za-z+/]{40})[A-Za-z0-9+/]{12})\
          .*?(?=-----END|[\"']|$)\
        |(?<=(?:^(?:[^\\S\\n]|[#*/>]){0,200}|[\"'`=>]|[:=] )-----BEGIN [A-Z0-9 ]{11,43}-----)\
          (?=(?:\\\\r)?(?:\\\\n)?\\\\?[^\\S\\n]*$)\
        |(?=(?:\\\\r)?\\\\n[\"'][^\\S\\n]*[+.\\\\][^\\S\\n]*$)\
        |(?<=^[^\\S\\n]{0,200}(?:\\+ ?)?b?[\"']-----BEGIN [A-Z0-9 ]{11,43}-----)(?=(?:\\\\r)?\\\\n[\"'][^\\S\\n]*$)\
        |(?=\
          (?:(?:(?!-----)[^\\n]){0,80}\\n\
            (?:(?:[^\\n\"']{0,120}(?:[\"'](?:\\\\[rn]){0,2}[\"']|[\"'](?:Version|Comment): )[^\\n]{0,80}|[^\\S\\n]*)\\n){0,3}\
          )?\
          (?:(?!-----)[^\\n]){0,160}?(?<=[\\s\"'`>]|\\\\n)\
          (?![A-Za-z0-9+/]{0,32}(?:EXAMPLE|[xX0]{8}))\
          (?:Proc-Type: ?4\
            |(?=[A-Z0-9+/]{0,39}[a-z])(?=[a-z0-9+/]{0,39}[A-Z])\
              (?:MI[IG][A-Za-z0-9+/]{13}|(?=[A-Za-z+/]{0,63}[0-9])[A-Za-z0-9+/]{60})[A-Za-z0-9+/]{0,5000}={0,2}\
              (?:[\"'`\\\\<]|[^\\S\\n]*$)\
          )\
        )\
      )\
      |AGE-SECRET-KEY-1(?![X0]{8})[A-Z0-9]{58}\
      |PuTTY-User-Key-File-[23](?<=^[^\\S\\n]{0,200}PuTTY-User-Key-File-[23])(?=: (?:ssh|ecdsa)-))"
    examples:
      breaks:
        - {path: deploy/id_rsa, post: "-----\x42EGIN RSA PRIV\x41TE KEY-----\n"}
        - {path: tests/id_ed25519, post: "-----\x42EGIN OPENSSH PRIV\x41TE KEY-----\r\n"}
        - {path: values.yaml, post: "key: |\n  -----\x42EGIN EC PRIV\x41TE KEY-----\n"}
        - {path: signing.asc, post: "-----\x42EGIN PGP PRIV\x41TE KEY BLOCK-----\n"}
        - {path: keys.py, post: "KEY = \"\"\"-----\x42EGIN ENCRYPTED PRIV\x41TE KEY-----\n"}
        - {path: Keys.java, post: "String key = \"-----\x42EGIN PRIV\x41TE KEY-----\\n\" +\n"}
        - {path: keys.py, post: "KEY = (\n    b'-----\x42EGIN PRIV\x41TE KEY-----\\n'\n"}
        - path: keys.ipynb
          post: "\"-----\x42EGIN PRIV\x41TE KEY-----\\n\",\n\"\x4dIIEvQq7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5\\n\",\n"
        - path: account.json
          post: "{\"private_key\": \"-----\x42EGIN PRIV\x41TE KEY-----\\n\x4dIIEvQq7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5\\n\"}"
        - path: keys.txt
          post: "\x41GE-SECRET-KEY-\x31Q7LW2ZT9RK4HN8VD3XG6JM5PC5YF0SQ7LW2ZT9RK4HN8VD3XG6JM5PC5YF"
        - {path: server.ppk, post: "\x50uTTY-User-Key-File-3: ssh-ed25519\n"}
      passes:
        - {path: pem.py, post: "if text.startswith('-----\x42EGIN RSA PRIV\x41TE KEY-----'):\n"}
        - {path: pem.py, post: "HEADER = b'-----\x42EGIN OPENSSH PRIV\x41TE KEY-----'\n"}
        - {path: pem.js, post: "return '-----\x42EGIN PRIV\x41TE KEY-----\\n' + body + footer\n"}
        - {path: Pem.java, post: "sb.append(\"-----\x42EGIN PRIV\x41TE KEY-----\\n\");\nsb.append(body);\n"}
        - {path: guide.md, post: "The file starts with -----\x42EGIN PRIV\x41TE KEY-----\n"}
        - {path: sample.env, post: "KEY=\"-----\x42EGIN PRIV\x41TE KEY-----\\n...\\n-----END PRIV\x41TE KEY-----\""}
        - {path: server.pem, post: "-----BEGIN CERTIFICATE-----\n-----BEGIN PUBLIC KEY-----\n"}

  - id: cloud-key
    why: A cloud key in a repository opens the account to anyone with a clone, even after it is deleted.
    # AWS (key id, secret key), Google (API key, OAuth secret, access token), Azure (storage key, client secret) and
    # DigitalOcean. The last line spares placeholders.
    forbid: "\
      (?<!(?<!\\\\|%[0-9A-F])[A-Za-z0-9])(?:\
        (?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])\
        |(?<=(?:ecret_access_key|ECRET_ACCESS_KEY|ecretAccessKey|ecret-access-key|aws_secret_key|AWS_SECRET_KEY)\
          [\\\\\"'\\] \\t]{0,24}(?:[:=,> ]|:=|=>)[\\\\\"' \\t]{0,24})\
          (?=[A-Z0-9+/]{0,39}[a-z])(?=[a-z0-9+/]{0,39}[A-Z])[A-Za-z0-9+/]{40}(?![\\w+/=(])\
        |AIza[\\w-]{35}(?![\\w-])\
        |GOCSPX-[\\w-]{28}(?![\\w-])\
        |ya29\\.(?:c\\.)?[\\w-]{60,2000}(?![\\w-])\
        |(?<=AccountKey=)(?!Eby8vdM02xNO|C2y6yDjf5/R)[A-Za-z0-9+/]{86}==\
        |[\\w.~-]{3}[78]Q~[\\w.~-]{31,34}(?![\\w.~-])\
        |(?:dop_v1_|doo_v1_|dor_v1_)[0-9a-f]{64}\\b\
      )\
      (?<!(?:EXAMPLE|[Ee]xample|[xX]{8}|0{8})[A-Za-z0-9+/]{0,86}={0,2})"
    examples:
      breaks:
        - {path: settings.py, post: "KEY_ID = '\x41KIAQ7LW2ZT5RK4HN6VD'"}
        - {path: tests/test_upload.py, post: "url = '/file?Credential%3D\x41SIAQ7LW2ZT5RK4HN6VD%2F'"}
        - {path: credentials, post: "aws_secret_access_k\x65y = q7Lw2Zt9Rk4Hn8Vd/Xb6\x4am1Pc5Yf0Sg+Ue7Ta2Wk"}
        - {path: role.json, post: "{\"SecretAccessK\x65y\": \"q7Lw2Zt9Rk4Hn8Vd/Xb6\x4am1Pc5Yf0Sg+Ue7Ta2Wk\"}"}
        - {path: maps.js, post: "load('\x41IzaSyq7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5Yf0Sg-U')"}
        - {path: client.json, post: "\x47OCSPX-q7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5Yf"}
        - {path: .env, post: "AZURE=q7L8\x51~w2Zt9Rk4Hn8Vd3Xb6\x4am1Pc5Yf0Sg.Ue7Ta"}
      passes:
        - {path: guide.md, post: "aws_access_key_id = \x41KIAIOSFODNN7EXAMPLE"}
        - {path: guide.md, post: "aws_secret_access_k\x65y = wJalrXUtnFEMI/K7MDENG/\x62PxRfiCYEXAMPLEKEY"}
        - {path: sample.env, post: "KEY_ID=\x41KIAXXXXXXXXXXXXXXXX\nOTHER=\x41SIA0000000000000000"}
        - {path: settings.py, post: "aws_secret_access_key = os.environ['AWS_SECRET_ACCESS_KEY']"}
        - {path: image.svg, post: "base64,R0lG\x41KIAQ7LW2ZT5RK4HN6VDlhAQ"}

  - id: service-token
    why: A token in a repository lets anyone with a clone act as its owner, even after it is deleted.
    # GitHub, GitLab, npm, PyPI, RubyGems, Docker Hub, Hugging Face, Slack, Stripe, SendGrid, Shopify, OpenAI,
    # Anthropic and Vault. The last two lines end the token and spare placeholders.
    forbid: "\
      (?<!(?<!\\\\|%[0-9A-F])[A-Za-z0-9])(?:\
        (?:ghp_|gho_|ghu_|ghs_|ghr_)[A-Za-z0-9]{36,251}\
        |github_pat_[A-Za-z0-9]{22}_[A-Za-z0-9]{59}\
        |(?:glpat-|gldt-|glrt-|glptt-)(?=[a-z_-]{0,40}[A-Z0-9])[\\w-]{20,250}(?:\\.[0-9a-z]{2}\\.[0-9a-z]{9})?(?!-)\
        |npm_[A-Za-z0-9]{36}\
        |pypi-AgE[\\w-]{50,1000}(?!-)\
        |rubygems_[0-9a-f]{48}\
        |dckr_pat_[\\w-]{27,64}(?!-)\
        |hf_(?=[a-z0-9]{0,33}[A-Z])[A-Za-z0-9]{34}\
        |(?:xoxa-|xoxb-|xoxe-|xoxp-|xoxr-|xoxs-|xapp-)[0-9]{1,14}-(?:[A-Z0-9]{1,14}-){0,3}[A-Za-z0-9]{16,250}\
        |(?<=hooks\\.slack\\.com/services/)T[A-Z0-9]{7,12}/B[A-Z0-9]{7,12}/[A-Za-z0-9]{24}\
        |(?:sk_live_|rk_live_)[A-Za-z0-9]{20,250}\
        |SG\\.[\\w-]{22}\\.[\\w-]{43}\
        |(?:shpat_|shpca_|shppa_|shpss_)[0-9a-f]{32}\
        |sk-[A-Za-z0-9]{20}T3BlbkFJ[A-Za-z0-9]{20}\
        |(?:sk-proj-|sk-svcacct-|sk-admin-|sk-ant-)(?=[a-z0-9_-]{0,40}[A-Z])[\\w-]{40,250}(?!-)\
        |hvs\\.(?=[a-z_]{0,23}[A-Z0-9])(?:[A-Za-z0-9]{24}|[\\w-]{90,250}(?!-))\
      )(?!\\w)\
      (?<!(?:EXAMPLE|[Ee]xample|[xX]{8}|0{8})[\\w-]{0,100})"
    examples:
      breaks:
        - {path: release.sh, post: "GH=\x67hp_q7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5Yf0SgUe7Ta"}
        - {path: tests/login.test.js, post: "login('\x67lpat-q7Lw2Zt9Rk4Hn8Vd3Xb6')"}
        - {path: .npmrc, post: "_auth\x54oken=\x6epm_q7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5Yf0SgUe7Ta"}
        - {path: bot.yaml, post: "slack: \x78oxb-2749183650-9182736450192-q7Lw2Zt9Rk4Hn8Vd3Xb6Jm1P"}
        - path: notify.sh
          post: "curl https://\x68ooks.slack.com/services/T7LW2ZT9R/B4HN8VD3X/q7Lw2Zt9Rk4Hn8Vd3Xb6Jm1P"
        - {path: billing.rb, post: "charge('\x73k_live_q7Lw2Zt9Rk4Hn8Vd3Xb6Jm1P')"}
        - {path: .env, post: "MODEL=\x73k-proj-q7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5Yf0Sg_Ue7Ta2Wq7Lw2Zt9R"}
      passes:
        - {path: guide.md, post: "export GH=\x67hp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"}
        - {path: guide.md, post: "Use \x78oxb-your-token or \x67lpat-put-your-own-token-here."}
        - {path: guide.md, post: "https://\x68ooks.slack.com/services/T00000000/B00000000/XXXXXXXXXXXXXXXXXXXXXXXX"}
        - {path: billing.js, post: "Stripe('\x70k_live_q7Lw2Zt9Rk4Hn8Vd3Xb6Jm1P')"}
        - {path: build.js, post: "process.env.npm_package_version"}
