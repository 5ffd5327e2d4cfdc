# What each kind holds is in covenant/secrets/. An escape such as \x41 keeps scanners from taking an example for a leak.
disciplines:
  - id: private-key
    why: A private key in a repository is in every clone and stays in its history.
    fix: >-
      Keep the key in a file that git ignores. If it was committed, revoke it, make a new one and rewrite that commit:
      deleting the file leaves it in the history.
    forbidSecret: private-key
    examples:
      breaks:
        - path: deploy/id_rsa
          post: "-----\x42EGIN RSA PRIV\x41TE KEY-----\n\x4dIIEvQq7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5Yf0SgUe7Ta\n"
        - path: server.pem
          pre: "-----\x42EGIN PRIV\x41TE KEY-----\nPUT YOUR KEY HERE\n"
          post: "-----\x42EGIN PRIV\x41TE KEY-----\n\x4dIIEvQq7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5Yf0SgUe7Ta\n"
        - path: account.json
          post: "{\"private_key\": \"-----\x42EGIN PRIV\x41TE KEY-----\\n\x4dIIEvQq7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5\\n\"}"
        - path: keys.txt
          post: "\x41GE-SECRET-KEY-\x31Q7LW2ZT9RK4HN8VD3XG6JM5PC5YF0SQ7LW2ZT9RK4HN8VD3XG6JM5PC5YF"
      passes:
        - {path: pem.py, post: "if text.startswith('-----\x42EGIN RSA PRIV\x41TE KEY-----'):\n"}
        - {path: sample.env, post: "KEY=\"-----\x42EGIN PRIV\x41TE KEY-----\\n...\\n-----END PRIV\x41TE KEY-----\""}
        - {path: server.pem, post: "-----BEGIN CERTIFICATE-----\n\x4dIIEvQq7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5Yf0SgUe7Ta\n"}

  - id: cloud-key
    why: A cloud key in a repository opens the account to anyone with a clone, even after it is deleted.
    fix: >-
      Read the key from the environment. If it was committed, revoke it in the cloud's console and rewrite that commit:
      deleting the line leaves it in the history.
    forbidSecret: cloud-key
    examples:
      breaks:
        - {path: settings.py, post: "KEY_ID = '\x41KIAQ7LW2ZT5RK4HN6VD'"}
        - {path: credentials, post: "aws_secret_access_k\x65y = q7Lw2Zt9Rk4Hn8Vd/Xb6\x4am1Pc5Yf0Sg+Ue7Ta2Wk"}
        - {path: client.json, post: "\x47OCSPX-q7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5Yf"}
      passes:
        - {path: guide.md, post: "aws_access_key_id = \x41KIAIOSFODNN7EXAMPLE"}
        - {path: settings.py, post: "aws_secret_access_key = os.environ['AWS_SECRET_ACCESS_KEY']"}
        - path: firebase.js
          post: "{apiKey: '\x41IzaSyq7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5Yf0Sg-U', authDomain: 'shop.firebaseapp.com'}"

  - id: service-token
    why: A token in a repository lets anyone with a clone act as its owner, even after it is deleted.
    fix: >-
      Read the token from the environment. If it was committed, revoke it with the service and rewrite that commit:
      deleting the line leaves it in the history.
    forbidSecret: service-token
    examples:
      breaks:
        - {path: release.sh, post: "GH=\x67hp_q7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5Yf0SgUe7Ta"}
        - {path: bot.yaml, post: "slack: \x78oxb-2749183650-9182736450192-q7Lw2Zt9Rk4Hn8Vd3Xb6Jm1P"}
        - {path: .env, post: "MODEL=\x73k-proj-q7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5Yf0Sg_Ue7Ta2Wq7Lw2Zt9R"}
      passes:
        - {path: guide.md, post: "export GH=\x67hp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"}
        - {path: guide.md, post: "Use \x78oxb-your-token or \x67lpat-put-your-own-token-here."}
        - {path: billing.js, post: "Stripe('\x70k_live_q7Lw2Zt9Rk4Hn8Vd3Xb6Jm1P')"}

  - id: url-password
    why: A URL with a password opens the server to anyone with a clone, even after it is deleted.
    fix: >-
      Read the URL from the environment. If it was committed, revoke the password and rewrite that commit:
      deleting the line leaves it in the history.
    forbidSecret: url-password
    examples:
      breaks:
        - {path: .env, post: "DATABASE_URL=postgres:\x2f/shop:q7Lw2Zt9Rk4H\x40db.shop.invalid/orders"}
      passes:
        - {path: compose.yaml, post: "DATABASE_URL: postgres://postgres:postgres\x40localhost/app"}
        - {path: guide.md, post: "https://user:${PASSWORD}\x40git.shop.invalid/shop"}
