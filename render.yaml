# A directory on Render's free tier. See docs/directory.md.
services:
  - type: web
    name: peerlobby
    runtime: python
    plan: free
    buildCommand: pip install -r requirements.txt
    startCommand: python -m matchmaker serve
    healthCheckPath: /healthz
    envVars:
      - key: PYTHON_VERSION
        value: 3.13.5
      - key: MATCHMAKER_CLIENT_IP_HEADER
        value: CF-Connecting-IP
      # The disk is wiped whenever the service sleeps, so accounts and games need an outside PostgreSQL.
      - key: DATABASE_URL
        sync: false
      # Rooms, the lobby and the relay stay on this instance's disk, so that database can sleep.
      - key: MATCHMAKER_LIVE_DATA
        value: local
      # These three share out the month's 5 GB, and leave a part for polls and pages.
      - key: MATCHMAKER_RELAY_DAILY_MB
        value: 78
      - key: MATCHMAKER_HOSTING_DAILY_MB
        value: 54
      - key: MATCHMAKER_SHARE_DAILY_MB
        value: 12
      # What the pages tell newcomers to install: an archive of this repository, such as
      # https://github.com/OWNER/REPO/archive/HEAD.zip.
      - key: MATCHMAKER_INSTALL_URL
        sync: false
